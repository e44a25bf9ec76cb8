"""The queue as a web page sees it through `fused.tasks`, and what such a page may do."""
