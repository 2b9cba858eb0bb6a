"""Regional vocabularies from Wikipedia, Dialettando, word lists and posts, and posts rewritten with them.

Each source becomes `dialect_text`, whose word counts `vocabulary.build_vocabulary` sifts: start there.
`download` also fetches the workflow's data files.
"""
