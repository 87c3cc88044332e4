// Every builtin of subgroups.
enable subgroups;

@group(0) @binding(0) var<storage, read_write> words: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> floats: array<f32>;

@compute @workgroup_size(128)
fn main(@builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32,
        @builtin(subgroup_id) group: u32, @builtin(num_subgroups) groups: u32) {
  let k = (group % groups) * size + lane;
  let w = words[k];
  let x = floats[k];
  let n = i32(w.x);
  floats[k] = subgroupAdd(x) + subgroupMul(x) + subgroupMin(x) + subgroupMax(x) + f32(subgroupAdd(f64(x))) +
    subgroupInclusiveAdd(x) + subgroupExclusiveAdd(x) + subgroupInclusiveMul(x) + subgroupExclusiveMul(x) +
    subgroupBroadcast(x, 3) + subgroupBroadcastFirst(x) + subgroupShuffle(x, n) + f32(subgroupMin(n) * subgroupMax(n));
  words[k] = subgroupAdd(w) + subgroupMul(w) + subgroupMin(w) + subgroupMax(w) + subgroupAnd(w) + subgroupOr(w) +
    subgroupXor(w) + subgroupShuffleXor(w, 1u) + subgroupShuffleUp(w, 2) + subgroupShuffleDown(w, size / 2u) +
    subgroupBallot(subgroupElect() || subgroupAll(x > 0.0) || subgroupAny(n < subgroupAdd(1)));
}
