"""The one reader of text: what is cleaned away, what a word is, and its hash. Start at `reader.Reading`."""
