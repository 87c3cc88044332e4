// rank returns how many keys before this one have its digit, in the squad, which is a subgroup.
// Ballots on the bits find the lanes that have the digit now, and the first of them counts for all.
fn rank(thread: u32, key: u32) -> u32 {
  var peers = subgroupBallot(true);
  EACH(k, $DIGIT_BITS) { peers &= agreeing((digit_of(key) & (1u << k)) != 0u); }
  var all = 0u;
  var earlier = 0u;
  var first = NONE;
  EACH(k, $BALLOT_WORDS) { all += countOneBits(peers[k]); }
  EACH(k, $BALLOT_WORDS) { earlier += countOneBits(peers[k] & lanes_before(thread % SQUAD, k)); }
  EACH(k, $BALLOT_WORDS) { first = min(first, firstTrailingBit(peers[k]) | (32u * k)); }
  var before = 0u;
  if earlier == 0u { before = atomicAdd(&shared_words[counter_of(thread, key)], all); }
  workgroupBarrier(); // the next round may count in another lane
  return subgroupShuffle(before, first) + earlier;
}

fn agreeing(is_set: bool) -> vec4u { return subgroupBallot(is_set) ^ vec4u(select(NONE, 0u, is_set)); }

// lanes_before returns a word of the ballot in which they vote.
fn lanes_before(lane: u32, word: u32) -> u32 {
  return select(select(0u, NONE, word < lane / 32u), (1u << (lane % 32u)) - 1u, word == lane / 32u);
}
