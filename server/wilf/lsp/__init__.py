"""The language server: a thin shell over the pipeline, with no proving logic of its own.

`buffer` tracks text, `findings` caches what is known of each hole, `scout` fills that cache in the
background, `hover` shows it, and `actions` holds one module for each code action.
"""
