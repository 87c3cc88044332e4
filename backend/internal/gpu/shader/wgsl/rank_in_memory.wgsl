// rank returns how many keys before this one have its digit, in a squad of 16. The low half of a counter counts.
// In the high half each thread adds a bit of its own, so what a round adds there says who took part in it.
fn rank(thread: u32, key: u32) -> u32 {
  let counter = counter_of(thread, key);
  let own_bit = 0x10000u << (thread % SQUAD);
  let before = shared_word(counter);
  workgroupBarrier();
  atomicAdd(&shared_words[counter], own_bit + 1u);
  workgroupBarrier();
  return (before & 0xffffu) + countOneBits((shared_word(counter) - before) & (own_bit - 0x10000u));
}
