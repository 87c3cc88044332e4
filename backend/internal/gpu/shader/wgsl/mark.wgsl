// The marks are u.count counts, one for each strip, and then the bits of the strips.
const BLOCK_WORDS = 128u;
const STRIP_WORDS = 16u;
const STRIPS = BLOCK_WORDS / STRIP_WORDS;

var<workgroup> bits_by_thread: array<u32, THREADS>;
var<workgroup> kept: array<atomic<u32>, STRIPS>;

// write_marks puts the bits of a block in the order of its columns. A thread has four for each round.
fn write_marks(block: u32, thread: u32, bits: u32) {
  bits_by_thread[thread] = bits;
  if thread < STRIPS { atomicStore(&kept[thread], 0u); }
  workgroupBarrier();
  if thread < BLOCK_WORDS {
    let first = thread * 8u % THREADS;
    let shift = thread * 8u / THREADS * 4u;
    var word = 0u;
    EACH(k, 8u) { word |= ((bits_by_thread[first + k] >> shift) & 15u) << (4u * k); }
    marks[u.count + block * BLOCK_WORDS + thread] = word;
    atomicAdd(&kept[thread / STRIP_WORDS], countOneBits(word));
  }
  workgroupBarrier();
  if thread < STRIPS { marks[block * STRIPS + thread] = atomicLoad(&kept[thread]); }
}
