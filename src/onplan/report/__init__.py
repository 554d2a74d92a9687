"""Only until the command line imports `onplan.reporting`."""
