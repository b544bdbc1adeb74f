"""transfer-lib beside other ways of moving bytes between two processes."""
