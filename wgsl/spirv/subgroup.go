package spirv

import (
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// exchanges holds the builtins of subgroups that do no arithmetic.
var exchanges = map[string]struct {
	op    opcode
	needs capability
}{
	"subgroupElect":          {opGroupNonUniformElect, capabilityGroupNonUniform},
	"subgroupAll":            {opGroupNonUniformAll, capabilityGroupNonUniformVote},
	"subgroupAny":            {opGroupNonUniformAny, capabilityGroupNonUniformVote},
	"subgroupBallot":         {opGroupNonUniformBallot, capabilityGroupNonUniformBallot},
	"subgroupBroadcast":      {opGroupNonUniformBroadcast, capabilityGroupNonUniformBallot},
	"subgroupBroadcastFirst": {opGroupNonUniformBroadcastFirst, capabilityGroupNonUniformBallot},
	"subgroupShuffle":        {opGroupNonUniformShuffle, capabilityGroupNonUniformShuffle},
	"subgroupShuffleXor":     {opGroupNonUniformShuffleXor, capabilityGroupNonUniformShuffle},
	"subgroupShuffleUp":      {opGroupNonUniformShuffleUp, capabilityGroupNonUniformShuffleRelative},
	"subgroupShuffleDown":    {opGroupNonUniformShuffleDown, capabilityGroupNonUniformShuffleRelative},
}

// reductions holds the others, by the ends of their names.
var reductions = map[string]byKind[opcode]{
	"Add": {unsigned: opGroupNonUniformIAdd, signed: opGroupNonUniformIAdd, float: opGroupNonUniformFAdd},
	"Mul": {unsigned: opGroupNonUniformIMul, signed: opGroupNonUniformIMul, float: opGroupNonUniformFMul},
	"Min": {unsigned: opGroupNonUniformUMin, signed: opGroupNonUniformSMin, float: opGroupNonUniformFMin},
	"Max": {unsigned: opGroupNonUniformUMax, signed: opGroupNonUniformSMax, float: opGroupNonUniformFMax},
	"And": {unsigned: opGroupNonUniformBitwiseAnd, signed: opGroupNonUniformBitwiseAnd},
	"Or":  {unsigned: opGroupNonUniformBitwiseOr, signed: opGroupNonUniformBitwiseOr},
	"Xor": {unsigned: opGroupNonUniformBitwiseXor, signed: opGroupNonUniformBitwiseXor},
}

func (w *writer) subgroup(in *code.Instruction, args []id) id {
	t, scope := w.typeOf(in.Type), w.word(scopeSubgroup)
	if exchange, found := exchanges[in.Name]; found {
		w.require(exchange.needs)
		return w.emit(exchange.op, t, append([]id{scope}, args...)...)
	}
	w.require(capabilityGroupNonUniformArithmetic)
	name, operation := strings.TrimPrefix(in.Name, "subgroup"), id(groupOperationReduce)
	if rest, found := strings.CutPrefix(name, "Inclusive"); found {
		name, operation = rest, groupOperationInclusiveScan
	}
	if rest, found := strings.CutPrefix(name, "Exclusive"); found {
		name, operation = rest, groupOperationExclusiveScan
	}
	return w.emit(reductions[name].of(in.Type), t, scope, operation, args[0])
}
