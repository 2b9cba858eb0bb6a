"""Language on the map. Each result has `.table`, `.plot(ax=...)` and `.save(path)`: see `finding`.

For words, start at `sites`, the counts that `variants`, `words` and `areas` work on. Each of those three
has its numbers first and its picture last. For one post, start at `explanation`; `post_map` draws it.
"""
