"""`onplan run`: a coordinator hands attempts to executors through DBOS, and lands what comes back."""
