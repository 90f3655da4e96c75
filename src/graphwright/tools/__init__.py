"""Operations as LangChain tools."""
