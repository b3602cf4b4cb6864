"""Language models: endpoints, prompts, reading replies, and retrieval. Nothing here is trusted."""
