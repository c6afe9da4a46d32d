"""One entry point for each rule: read, call the library, write."""
