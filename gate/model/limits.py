"""Limits, far above real use. Past one, the gate refuses instead of hanging or swapping."""

MEBIBYTE = 2**20

FILE_BYTES = 256 * MEBIBYTE
REPLY_BYTES = 16 * MEBIBYTE
NESTING = 64
ALIAS_VALUES = 2_000_000
CHECK_SECONDS = 5
STEPS = 1000
RETRY_WAIT_SECONDS = 120
