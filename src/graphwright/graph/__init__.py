"""The graph: its data, name look-up, edits and the storage behind them."""
