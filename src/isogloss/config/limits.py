MAX_TEXT_CHARACTERS = 100_000
MAX_LINE_BYTES = 4_000_000  # a whole row, with all its other columns
MAX_CHUNK_BYTES = 16_000_000
OUTSIDE_KM = 100  # a post further outside its area is taken for a mistake, unless the config says otherwise
