package spirv

// The numbers of the specification, under its names. A test compares them with its headers.

type (
	opcode     uint32
	extension  uint32 // an instruction of the set GLSL.std.450
	capability uint32
	decoration uint32
)

const (
	opExtension                     opcode = 10
	opExtInstImport                 opcode = 11
	opExtInst                       opcode = 12
	opMemoryModel                   opcode = 14
	opEntryPoint                    opcode = 15
	opExecutionMode                 opcode = 16
	opCapability                    opcode = 17
	opTypeVoid                      opcode = 19
	opTypeBool                      opcode = 20
	opTypeInt                       opcode = 21
	opTypeFloat                     opcode = 22
	opTypeVector                    opcode = 23
	opTypeArray                     opcode = 28
	opTypeRuntimeArray              opcode = 29
	opTypeStruct                    opcode = 30
	opTypePointer                   opcode = 32
	opTypeFunction                  opcode = 33
	opConstantTrue                  opcode = 41
	opConstantFalse                 opcode = 42
	opConstant                      opcode = 43
	opConstantComposite             opcode = 44
	opConstantNull                  opcode = 46
	opFunction                      opcode = 54
	opFunctionParameter             opcode = 55
	opFunctionEnd                   opcode = 56
	opFunctionCall                  opcode = 57
	opVariable                      opcode = 59
	opLoad                          opcode = 61
	opStore                         opcode = 62
	opAccessChain                   opcode = 65
	opArrayLength                   opcode = 68
	opDecorate                      opcode = 71
	opMemberDecorate                opcode = 72
	opCompositeConstruct            opcode = 80
	opCompositeExtract              opcode = 81
	opConvertFToU                   opcode = 109
	opConvertFToS                   opcode = 110
	opConvertSToF                   opcode = 111
	opConvertUToF                   opcode = 112
	opUConvert                      opcode = 113
	opSConvert                      opcode = 114
	opFConvert                      opcode = 115
	opBitcast                       opcode = 124
	opFNegate                       opcode = 127
	opIAdd                          opcode = 128
	opFAdd                          opcode = 129
	opISub                          opcode = 130
	opFSub                          opcode = 131
	opIMul                          opcode = 132
	opFMul                          opcode = 133
	opUDiv                          opcode = 134
	opSDiv                          opcode = 135
	opFDiv                          opcode = 136
	opUMod                          opcode = 137
	opFRem                          opcode = 140
	opLogicalEqual                  opcode = 164
	opLogicalNotEqual               opcode = 165
	opLogicalOr                     opcode = 166
	opLogicalAnd                    opcode = 167
	opLogicalNot                    opcode = 168
	opSelect                        opcode = 169
	opIEqual                        opcode = 170
	opINotEqual                     opcode = 171
	opUGreaterThan                  opcode = 172
	opSGreaterThan                  opcode = 173
	opUGreaterThanEqual             opcode = 174
	opSGreaterThanEqual             opcode = 175
	opULessThan                     opcode = 176
	opSLessThan                     opcode = 177
	opULessThanEqual                opcode = 178
	opSLessThanEqual                opcode = 179
	opFOrdEqual                     opcode = 180
	opFUnordNotEqual                opcode = 183
	opFOrdLessThan                  opcode = 184
	opFOrdGreaterThan               opcode = 186
	opFOrdLessThanEqual             opcode = 188
	opFOrdGreaterThanEqual          opcode = 190
	opShiftRightLogical             opcode = 194
	opShiftRightArithmetic          opcode = 195
	opShiftLeftLogical              opcode = 196
	opBitwiseOr                     opcode = 197
	opBitwiseXor                    opcode = 198
	opBitwiseAnd                    opcode = 199
	opBitReverse                    opcode = 204
	opBitCount                      opcode = 205
	opControlBarrier                opcode = 224
	opAtomicLoad                    opcode = 227
	opAtomicStore                   opcode = 228
	opAtomicExchange                opcode = 229
	opAtomicCompareExchange         opcode = 230
	opAtomicIAdd                    opcode = 234
	opAtomicISub                    opcode = 235
	opAtomicSMin                    opcode = 236
	opAtomicUMin                    opcode = 237
	opAtomicSMax                    opcode = 238
	opAtomicUMax                    opcode = 239
	opAtomicAnd                     opcode = 240
	opAtomicOr                      opcode = 241
	opAtomicXor                     opcode = 242
	opLoopMerge                     opcode = 246
	opSelectionMerge                opcode = 247
	opLabel                         opcode = 248
	opBranch                        opcode = 249
	opBranchConditional             opcode = 250
	opSwitch                        opcode = 251
	opReturn                        opcode = 253
	opReturnValue                   opcode = 254
	opUnreachable                   opcode = 255
	opGroupNonUniformElect          opcode = 333
	opGroupNonUniformAll            opcode = 334
	opGroupNonUniformAny            opcode = 335
	opGroupNonUniformBroadcast      opcode = 337
	opGroupNonUniformBroadcastFirst opcode = 338
	opGroupNonUniformBallot         opcode = 339
	opGroupNonUniformShuffle        opcode = 345
	opGroupNonUniformShuffleXor     opcode = 346
	opGroupNonUniformShuffleUp      opcode = 347
	opGroupNonUniformShuffleDown    opcode = 348
	opGroupNonUniformIAdd           opcode = 349
	opGroupNonUniformFAdd           opcode = 350
	opGroupNonUniformIMul           opcode = 351
	opGroupNonUniformFMul           opcode = 352
	opGroupNonUniformSMin           opcode = 353
	opGroupNonUniformUMin           opcode = 354
	opGroupNonUniformFMin           opcode = 355
	opGroupNonUniformSMax           opcode = 356
	opGroupNonUniformUMax           opcode = 357
	opGroupNonUniformFMax           opcode = 358
	opGroupNonUniformBitwiseAnd     opcode = 359
	opGroupNonUniformBitwiseOr      opcode = 360
	opGroupNonUniformBitwiseXor     opcode = 361
	opTypeCooperativeMatrixKHR      opcode = 4456
	opCooperativeMatrixLoadKHR      opcode = 4457
	opCooperativeMatrixStoreKHR     opcode = 4458
	opCooperativeMatrixMulAddKHR    opcode = 4459
	opCooperativeMatrixLengthKHR    opcode = 4460
)

const (
	glslRoundEven       extension = 2
	glslTrunc           extension = 3
	glslFAbs            extension = 4
	glslSAbs            extension = 5
	glslFSign           extension = 6
	glslSSign           extension = 7
	glslFloor           extension = 8
	glslCeil            extension = 9
	glslFract           extension = 10
	glslSin             extension = 13
	glslCos             extension = 14
	glslTan             extension = 15
	glslAsin            extension = 16
	glslAcos            extension = 17
	glslAtan            extension = 18
	glslSinh            extension = 19
	glslCosh            extension = 20
	glslTanh            extension = 21
	glslAsinh           extension = 22
	glslAcosh           extension = 23
	glslAtanh           extension = 24
	glslAtan2           extension = 25
	glslPow             extension = 26
	glslExp             extension = 27
	glslLog             extension = 28
	glslExp2            extension = 29
	glslLog2            extension = 30
	glslSqrt            extension = 31
	glslInverseSqrt     extension = 32
	glslUMin            extension = 38
	glslSMin            extension = 39
	glslUMax            extension = 41
	glslSMax            extension = 42
	glslFma             extension = 50
	glslLdexp           extension = 53
	glslPackSnorm4x8    extension = 54
	glslPackUnorm4x8    extension = 55
	glslPackSnorm2x16   extension = 56
	glslPackUnorm2x16   extension = 57
	glslPackHalf2x16    extension = 58
	glslUnpackSnorm2x16 extension = 60
	glslUnpackUnorm2x16 extension = 61
	glslUnpackHalf2x16  extension = 62
	glslUnpackSnorm4x8  extension = 63
	glslUnpackUnorm4x8  extension = 64
	glslLength          extension = 66
	glslDistance        extension = 67
	glslCross           extension = 68
	glslNormalize       extension = 69
	glslFaceForward     extension = 70
	glslReflect         extension = 71
	glslRefract         extension = 72
	glslFindILsb        extension = 73
	glslFindSMsb        extension = 74
	glslFindUMsb        extension = 75
	glslNMin            extension = 79
	glslNMax            extension = 80
)

const (
	capabilityShader                             capability = 1
	capabilityFloat16                            capability = 9
	capabilityFloat64                            capability = 10
	capabilityInt64                              capability = 11
	capabilityInt64Atomics                       capability = 12
	capabilityGroupNonUniform                    capability = 61
	capabilityGroupNonUniformVote                capability = 62
	capabilityGroupNonUniformArithmetic          capability = 63
	capabilityGroupNonUniformBallot              capability = 64
	capabilityGroupNonUniformShuffle             capability = 65
	capabilityGroupNonUniformShuffleRelative     capability = 66
	capabilityStorageBuffer16BitAccess           capability = 4433
	capabilityUniformAndStorageBuffer16BitAccess capability = 4434
	capabilityStoragePushConstant16              capability = 4435
	capabilityDenormPreserve                     capability = 4464
	capabilitySignedZeroInfNanPreserve           capability = 4466
	capabilityRoundingModeRTE                    capability = 4467
	capabilityVulkanMemoryModel                  capability = 5345
	capabilityCooperativeMatrixKHR               capability = 6022
)

const (
	decorationBlock         decoration = 2
	decorationArrayStride   decoration = 6
	decorationBuiltIn       decoration = 11
	decorationCoherent      decoration = 23
	decorationNonWritable   decoration = 24
	decorationBinding       decoration = 33
	decorationDescriptorSet decoration = 34
	decorationOffset        decoration = 35
	decorationNoContraction decoration = 42
)

const (
	magicNumber = 0x07230203

	addressingModelLogical = 0

	memoryModelGLSL450 = 1
	memoryModelVulkan  = 3

	executionModelGLCompute = 5

	executionModeLocalSize                = 17
	executionModeDenormPreserve           = 4459
	executionModeSignedZeroInfNanPreserve = 4461
	executionModeRoundingModeRTE          = 4462

	storageClassInput         = 1
	storageClassUniform       = 2
	storageClassWorkgroup     = 4
	storageClassPrivate       = 6
	storageClassFunction      = 7
	storageClassPushConstant  = 9
	storageClassStorageBuffer = 12

	builtInNumWorkgroups             = 24
	builtInWorkgroupID               = 26
	builtInLocalInvocationID         = 27
	builtInGlobalInvocationID        = 28
	builtInLocalInvocationIndex      = 29
	builtInSubgroupSize              = 36
	builtInNumSubgroups              = 38
	builtInSubgroupID                = 40
	builtInSubgroupLocalInvocationID = 41

	scopeDevice      = 1
	scopeWorkgroup   = 2
	scopeSubgroup    = 3
	scopeQueueFamily = 5

	memorySemanticsNone            = 0
	memorySemanticsAcquireRelease  = 0x008
	memorySemanticsUniformMemory   = 0x040
	memorySemanticsWorkgroupMemory = 0x100
	memorySemanticsMakeAvailable   = 0x2000
	memorySemanticsMakeVisible     = 0x4000

	memoryAccessNonPrivatePointer = 0x20

	cooperativeMatrixUseMatrixAKHR           = 0
	cooperativeMatrixUseMatrixBKHR           = 1
	cooperativeMatrixUseMatrixAccumulatorKHR = 2

	cooperativeMatrixLayoutRowMajorKHR    = 0
	cooperativeMatrixLayoutColumnMajorKHR = 1

	groupOperationReduce        = 0
	groupOperationInclusiveScan = 1
	groupOperationExclusiveScan = 2

	functionControlNone = 0

	selectionControlNone = 0

	loopControlNone       = 0
	loopControlDontUnroll = 2
)
