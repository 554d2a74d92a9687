from onplan.reporting.markdown import markdown

__all__ = ["markdown"]
