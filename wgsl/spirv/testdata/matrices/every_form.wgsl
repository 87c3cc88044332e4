enable f16, subgroups, cooperative_matrices;

const side = 16;
alias Left = matrix_left<f16, side, side / 2>;
alias Right = matrix_right<f16, side / 2, side>;
alias Result = matrix_result<f32, side, side>;

struct Tables { count: atomic<u32>, sums: array<vec4f> }

@group(0) @binding(0) var<storage> halves: array<f16>;
@group(0) @binding(1) var<storage> packed: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage, read_write> tables: Tables;
var<workgroup> tile: array<f16, 256>;
var<workgroup> words: array<array<u32, 256>, 2>;
var<workgroup> turns: u32;

fn unpacked(word: u32) -> Right {
    var m: Right;
    let pair = bitcast<vec2<f16>>(word);
    m[0] = pair.x;
    m[1] = pair.y;
    return m;
}

fn accumulate(sum: ptr<function, Result>, a: Left, b: array<Right, 2>, k: u32) {
    *sum += matrixMultiplyAdd(a, b[k], Result());
}

fn halve(x: ptr<function, f32>) { *x /= 2; }

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) team: u32) {
    tile[thread] = f16(out[thread]);
    turns = atomicAdd(&tables.count, 1);
    var a = array(Left(1), Left(tile[0]));
    var b: Right;
    var sums: array<array<Result, 2>, 2>;
    for (var k = 0u; k < workgroupUniformLoad(&turns); k++) {
        matrixLoad(&a[k % 2], &tile, 0, 8, false);
        matrixLoad(&b, &halves, 128 * k, 0, true);
        accumulate(&sums[0][k % 2], a[0], array(b, unpacked(k)), team);
        matrixLoad(&b, &packed, k, 2, side > 8);
        sums[1][0] = matrixMultiplyAdd(a[1], b, sums[1][0]);
    }
    let total = sums[0][0] + sums[0][1] + Result(0.5);
    for (var k = 0u; k < matrixLength(total); k++) {
        sums[1][1][k] = min(total[k], total[0]);
        halve(&sums[1][0][k]);
    }
    words[0][thread] = bitcast<u32>(vec2(b[0], b[1]));
    sums[0] = sums[1];
    matrixStore(sums[0][0], &words[team], 0, side, true);
    matrixStore(sums[0][1], &tables.sums, 0, 4, false);
    storageBarrier();
    matrixStore(total, &out, 256 * team, side, false);
}
