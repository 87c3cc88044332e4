// starts_of returns where a thread writes in each of the four rounds. Two counts share a word.
fn starts_of(group: u32, thread: u32, bits: u32) -> vec4u {
  let counts = countOneBits((vec4u(bits) >> vec4u(0, 4, 8, 12)) & vec4u(15));
  let early = block_scan(thread, counts.x | (counts.y << 16u));
  workgroupBarrier();
  let late = block_scan(thread, counts.z | (counts.w << 16u));
  let before = vec4u(early.x & 0xffffu, early.x >> 16u, late.x & 0xffffu, late.x >> 16u);
  let totals = vec4u(early.y & 0xffffu, early.y >> 16u, late.y & 0xffffu, late.y >> 16u);
  let rounds = marks[group] + vec4u(0u, totals.x, totals.x + totals.y, totals.x + totals.y + totals.z);
  if group == u.groups - 1u && thread == 0u {
    count[u.start] = rounds.w + totals.w;
  }
  return rounds + before;
}
