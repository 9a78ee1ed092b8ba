package sqlexpr

// Functions for checksums of rows. Only engines on which they have been compared with the others' spell them.
const (
	// FnDigest joins Texts, Integers and Decimals, leaving out each NULL, and gives the first 60 bits of the SHA-256 of
	// that text in UTF-8. It is the same on every engine, and NULL only where the text is too long for the engine.
	FnDigest Func = "digest"
	// FnLocalDigest is a faster digest of values of any type, NULL included. Only the embedded engine has it.
	FnLocalDigest Func = "local_digest"
	// FnPlainText is the text of an exact number, a date or a time, whose fraction may end in zeros.
	FnPlainText Func = "plain_text"
	// FnTrimZeros is the text of a decimal or a time, with no zeros at the end of its fraction and no bare point.
	FnTrimZeros Func = "trim_zeros"
	// FnFloatBits is a text that tells a Float from every other, and does not depend on how an engine prints floats.
	FnFloatBits Func = "float_bits"
	// FnBitAt is one bit of a bitmap, which is a Text of hexadecimal digits. The place is an Integer whose sign is
	// ignored, and 0 is the first digit's highest bit. Only the embedded engine has it.
	FnBitAt Func = "bit_at"
	// FnQuotient divides two Integers and drops the remainder.
	FnQuotient Func = "quotient"
)
