from onplan.reporting.report import report

__all__ = ["report"]
