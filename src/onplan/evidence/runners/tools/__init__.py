"""One module for each test runner and linter. Each holds a `RUNNER`."""
