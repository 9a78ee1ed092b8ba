package sqlexpr

// A block is 64 consecutive integers, so that one word can note which of them occur. Only engines on which that
// is cheaper than grouping by the integer itself spell these.
const (
	// FnBlock (Integer) is the number of the block that holds it.
	FnBlock Func = "block"
	// FnInBlock (BlockBits, Integer) holds where the word has the bit for the integer's offset.
	FnInBlock Func = "in_block"
	// DistinctInBlock counts the distinct values of a group whose values all lie in one block.
	DistinctInBlock Aggregator = "distinct_in_block"
	// BlockBits is a 64-bit word, perhaps read as negative, with a bit set for each such value's offset in the block.
	BlockBits Aggregator = "block_bits"
	// BlockOffsets is the sum of the offsets of such a group's rows.
	BlockOffsets Aggregator = "block_offsets"
)
