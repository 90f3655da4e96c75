"""Aligning a text model with a GNN. The modules that import torch are loaded only to train or to place nodes."""
