"""Input size limits. docs/formats.md lists them, and the limits benchmark tests each one."""

MAX_LINE_LENGTH = 128_000_000  # characters

# A dictionary, a word list, a catalog or a web page is read into memory completely.
MAX_BUFFERED_LINES = 2_000_000
MAX_BUFFERED_BYTES = 250_000_000  # characters, if it is text

MAX_OFFICE_FILE_BYTES = 500_000_000  # compressed or decompressed
MAX_COLUMNS = 256  # further columns are ignored

MAX_XML_ELEMENT_BYTES = 16_000_000
MAX_XML_DEPTH = 100

MAX_DIMENSIONS = 20_000
MAX_VECTOR_ROW_LENGTH = 1_000_000  # characters
