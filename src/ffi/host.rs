//! What a plugin and its host say to each other.

use std::ffi::{c_char, c_void};

use super::*;
use crate::c_structs;

/// Rises when a plugin or a dialect handle that was built before would no longer work.
pub const DR_ABI_VERSION: u32 = 1;

c_structs!(
    /// What the entry point of a plugin returns.
    pub struct DrPluginInfo {
        /// The `DR_ABI_VERSION` that the plugin was built with.
        pub abiVersion: u32,
        /// The `sizeof(DrHost)` that the plugin was built with.
        pub hostSize: usize,
        /// The identity of the plugin, ending in a zero.
        pub key: *const c_char,
        /// Fills the bundle, once in a process. `host` stays valid for ever.
        pub describe: Option<
            unsafe extern "C" fn(host: *const DrHost, bundle: DrBundle) -> MlirLogicalResult,
        >,
    }
);

macro_rules! host_table {
    ($($function:ident)*) => {
        /// The functions of the host. The header gives each its type.
        #[repr(C)]
        pub struct DrHost {
            $($function: *const c_void,)*
        }

        pub(crate) fn host_table() -> &'static DrHost {
            &DrHost { $($function: $function as *const c_void,)* }
        }
    };
}

pub(crate) const HOST_TABLE_SIZE: usize = size_of::<DrHost>();

// The order is the ABI: a new function goes at the end.
host_table! {
    mlirStringRefCreateFromCString mlirStringRefEqual mlirContextEqual mlirContextGetAllowUnregisteredDialects
    mlirContextGetOrLoadDialect mlirContextIsRegisteredOperation mlirDialectGetContext mlirDialectEqual
    mlirDialectGetNamespace mlirIdentifierGet mlirIdentifierGetContext mlirIdentifierEqual mlirIdentifierStr
    mlirEmitError mlirOperationStateGet mlirOperationStateAddResults mlirOperationStateAddOperands
    mlirOperationStateAddOwnedRegions mlirOperationStateAddSuccessors mlirOperationStateAddAttributes
    mlirOperationCreate mlirOperationCreateParse mlirOperationClone mlirOperationDestroy mlirModuleCreateEmpty
    mlirModuleCreateParse mlirModuleCreateParseFromFile mlirModuleDestroy mlirModuleGetContext mlirModuleGetBody
    mlirModuleGetOperation mlirModuleFromOperation mlirModuleEqual mlirOperationEqual mlirOperationHashValue
    mlirOperationGetContext mlirOperationGetLocation mlirOperationSetLocation mlirOperationGetName
    mlirOperationGetBlock mlirOperationGetParentOperation mlirOperationGetNextInBlock mlirOperationGetNumRegions
    mlirOperationGetRegion mlirOperationGetFirstRegion mlirOperationGetNumOperands mlirOperationGetOperand
    mlirOperationSetOperand mlirOperationSetOperands mlirOperationReplaceUsesOfWith mlirOperationGetNumResults
    mlirOperationGetResult mlirOperationGetNumSuccessors mlirOperationGetSuccessor mlirOperationSetSuccessor
    mlirOperationRemoveFromParent mlirOperationMoveAfter mlirOperationMoveBefore mlirOperationIsBeforeInBlock
    mlirOperationVerify mlirOperationGetNumAttributes mlirOperationGetAttribute mlirOperationGetAttributeByName
    mlirOperationSetAttributeByName mlirOperationRemoveAttributeByName mlirOperationHasInherentAttributeByName
    mlirOperationGetInherentAttributeByName mlirOperationSetInherentAttributeByName
    mlirOperationGetNumDiscardableAttributes mlirOperationGetDiscardableAttribute
    mlirOperationGetDiscardableAttributeByName mlirOperationSetDiscardableAttributeByName
    mlirOperationRemoveDiscardableAttributeByName mlirRegionCreate mlirRegionDestroy mlirRegionEqual
    mlirRegionGetFirstBlock mlirRegionGetNextInOperation mlirRegionAppendOwnedBlock mlirRegionInsertOwnedBlock
    mlirRegionInsertOwnedBlockAfter mlirRegionInsertOwnedBlockBefore mlirRegionTakeBody mlirBlockCreate
    mlirBlockDestroy mlirBlockDetach mlirBlockEqual mlirBlockGetParentOperation mlirBlockGetParentRegion
    mlirBlockGetNextInRegion mlirBlockGetFirstOperation mlirBlockGetTerminator mlirBlockAppendOwnedOperation
    mlirBlockInsertOwnedOperation mlirBlockInsertOwnedOperationAfter mlirBlockInsertOwnedOperationBefore
    mlirBlockGetNumArguments mlirBlockGetArgument mlirBlockAddArgument mlirBlockInsertArgument
    mlirBlockEraseArgument mlirBlockGetNumSuccessors mlirBlockGetSuccessor mlirBlockGetNumPredecessors
    mlirBlockGetPredecessor mlirValueEqual mlirValueIsABlockArgument mlirValueIsAOpResult mlirBlockArgumentGetOwner
    mlirBlockArgumentGetArgNumber mlirBlockArgumentSetType mlirBlockArgumentSetLocation mlirOpResultGetOwner
    mlirOpResultGetResultNumber mlirValueGetType mlirValueSetType mlirValueGetLocation mlirValueGetContext
    mlirValueGetFirstUse mlirValueReplaceAllUsesOfWith mlirValueReplaceAllUsesExcept mlirOpOperandIsNull
    mlirOpOperandGetValue mlirOpOperandGetOwner mlirOpOperandGetOperandNumber mlirOpOperandGetNextUse
    mlirOperationWalk mlirOpPrintingFlagsCreate mlirOpPrintingFlagsDestroy mlirOpPrintingFlagsEnableDebugInfo
    mlirOpPrintingFlagsPrintGenericOpForm mlirOpPrintingFlagsUseLocalScope mlirOpPrintingFlagsAssumeVerified
    mlirOpPrintingFlagsSkipRegions mlirOperationPrint mlirOperationPrintWithFlags mlirOperationDump mlirBlockPrint
    mlirValuePrint mlirValueDump mlirLocationUnknownGet mlirLocationFileLineColGet mlirLocationFileLineColRangeGet
    mlirLocationIsAFileLineColRange mlirLocationFileLineColRangeGetFilename mlirLocationFileLineColRangeGetStartLine
    mlirLocationFileLineColRangeGetStartColumn mlirLocationFileLineColRangeGetEndLine
    mlirLocationFileLineColRangeGetEndColumn mlirLocationCallSiteGet mlirLocationIsACallSite
    mlirLocationCallSiteGetCallee mlirLocationCallSiteGetCaller mlirLocationFusedGet mlirLocationIsAFused
    mlirLocationNameGet mlirLocationIsAName mlirLocationNameGetName mlirLocationNameGetChildLoc
    mlirLocationGetAttribute mlirLocationFromAttribute mlirLocationGetContext mlirLocationEqual mlirLocationPrint
    mlirTypeParseGet mlirTypeGetContext mlirTypeGetDialect mlirTypeEqual mlirTypePrint mlirTypeDump
    mlirTypeIsAInteger mlirIntegerTypeGet mlirIntegerTypeSignedGet mlirIntegerTypeUnsignedGet
    mlirIntegerTypeGetWidth mlirIntegerTypeIsSignless mlirIntegerTypeIsSigned mlirIntegerTypeIsUnsigned
    mlirTypeIsAIndex mlirIndexTypeGet mlirTypeIsANone mlirNoneTypeGet mlirTypeIsAComplex mlirComplexTypeGet
    mlirComplexTypeGetElementType mlirTypeIsATuple mlirTupleTypeGet mlirTupleTypeGetNumTypes mlirTupleTypeGetType
    mlirTypeIsAFunction mlirFunctionTypeGet mlirFunctionTypeGetNumInputs mlirFunctionTypeGetNumResults
    mlirFunctionTypeGetInput mlirFunctionTypeGetResult mlirTypeIsAOpaque mlirOpaqueTypeGetDialectNamespace
    mlirOpaqueTypeGetData mlirTypeIsAFloat mlirFloatTypeGetWidth mlirTypeIsABF16 mlirBF16TypeGet mlirTypeIsAF16
    mlirF16TypeGet mlirTypeIsATF32 mlirTF32TypeGet mlirTypeIsAF32 mlirF32TypeGet mlirTypeIsAF64 mlirF64TypeGet
    mlirTypeIsAFloat4E2M1FN mlirFloat4E2M1FNTypeGet mlirTypeIsAFloat6E2M3FN mlirFloat6E2M3FNTypeGet
    mlirTypeIsAFloat6E3M2FN mlirFloat6E3M2FNTypeGet mlirTypeIsAFloat8E3M4 mlirFloat8E3M4TypeGet
    mlirTypeIsAFloat8E4M3 mlirFloat8E4M3TypeGet mlirTypeIsAFloat8E4M3FN mlirFloat8E4M3FNTypeGet
    mlirTypeIsAFloat8E4M3FNUZ mlirFloat8E4M3FNUZTypeGet mlirTypeIsAFloat8E4M3B11FNUZ mlirFloat8E4M3B11FNUZTypeGet
    mlirTypeIsAFloat8E5M2 mlirFloat8E5M2TypeGet mlirTypeIsAFloat8E5M2FNUZ mlirFloat8E5M2FNUZTypeGet
    mlirTypeIsAFloat8E8M0FNU mlirFloat8E8M0FNUTypeGet mlirTypeIsAShaped mlirShapedTypeGetElementType
    mlirShapedTypeHasRank mlirShapedTypeGetRank mlirShapedTypeHasStaticShape mlirShapedTypeIsDynamicDim
    mlirShapedTypeIsStaticDim mlirShapedTypeGetDimSize mlirShapedTypeIsDynamicSize mlirShapedTypeGetDynamicSize
    mlirShapedTypeIsDynamicStrideOrOffset mlirShapedTypeGetDynamicStrideOrOffset mlirTypeIsAVector mlirVectorTypeGet
    mlirVectorTypeGetChecked mlirVectorTypeGetScalable mlirVectorTypeIsScalable mlirVectorTypeIsDimScalable
    mlirTypeIsATensor mlirTypeIsARankedTensor mlirTypeIsAUnrankedTensor mlirRankedTensorTypeGet
    mlirRankedTensorTypeGetChecked mlirRankedTensorTypeGetEncoding mlirUnrankedTensorTypeGet mlirTypeIsAMemRef
    mlirTypeIsAUnrankedMemRef mlirMemRefTypeGet mlirMemRefTypeGetChecked mlirMemRefTypeContiguousGet
    mlirUnrankedMemRefTypeGet mlirMemRefTypeGetLayout mlirMemRefTypeGetMemorySpace mlirUnrankedMemrefGetMemorySpace
    mlirAttributeGetNull mlirAttributeParseGet mlirAttributeGetContext mlirAttributeGetType mlirAttributeGetDialect
    mlirAttributeEqual mlirAttributePrint mlirAttributeDump mlirNamedAttributeGet mlirAttributeIsALocation
    mlirAttributeIsAArray mlirArrayAttrGet mlirArrayAttrGetNumElements mlirArrayAttrGetElement
    mlirAttributeIsADictionary mlirDictionaryAttrGet mlirDictionaryAttrGetNumElements mlirDictionaryAttrGetElement
    mlirDictionaryAttrGetElementByName mlirAttributeIsAFloat mlirFloatAttrDoubleGet mlirFloatAttrDoubleGetChecked
    mlirFloatAttrGetValueDouble mlirAttributeIsAInteger mlirIntegerAttrGet mlirIntegerAttrGetValueInt
    mlirIntegerAttrGetValueSInt mlirIntegerAttrGetValueUInt mlirAttributeIsABool mlirBoolAttrGet
    mlirBoolAttrGetValue mlirAttributeIsAString mlirStringAttrGet mlirStringAttrTypedGet mlirStringAttrGetValue
    mlirAttributeIsASymbolRef mlirSymbolRefAttrGet mlirSymbolRefAttrGetRootReference
    mlirSymbolRefAttrGetLeafReference mlirSymbolRefAttrGetNumNestedReferences mlirSymbolRefAttrGetNestedReference
    mlirAttributeIsAFlatSymbolRef mlirFlatSymbolRefAttrGet mlirFlatSymbolRefAttrGetValue mlirAttributeIsAType
    mlirTypeAttrGet mlirTypeAttrGetValue mlirAttributeIsAUnit mlirUnitAttrGet mlirAttributeIsAStridedLayout
    mlirStridedLayoutAttrGet mlirStridedLayoutAttrGetOffset mlirStridedLayoutAttrGetNumStrides
    mlirStridedLayoutAttrGetStride mlirDenseArrayGetNumElements mlirAttributeIsADenseBoolArray mlirDenseBoolArrayGet
    mlirDenseBoolArrayGetElement mlirAttributeIsADenseI8Array mlirDenseI8ArrayGet mlirDenseI8ArrayGetElement
    mlirAttributeIsADenseI16Array mlirDenseI16ArrayGet mlirDenseI16ArrayGetElement mlirAttributeIsADenseI32Array
    mlirDenseI32ArrayGet mlirDenseI32ArrayGetElement mlirAttributeIsADenseI64Array mlirDenseI64ArrayGet
    mlirDenseI64ArrayGetElement mlirAttributeIsADenseF32Array mlirDenseF32ArrayGet mlirDenseF32ArrayGetElement
    mlirAttributeIsADenseF64Array mlirDenseF64ArrayGet mlirDenseF64ArrayGetElement mlirAttributeIsADenseElements
    mlirAttributeIsADenseIntElements mlirAttributeIsADenseFPElements mlirElementsAttrGetNumElements
    mlirDenseElementsAttrGet mlirDenseElementsAttrRawBufferGet mlirDenseElementsAttrSplatGet
    mlirDenseElementsAttrIsSplat mlirDenseElementsAttrGetSplatValue mlirDenseElementsAttrBoolGet
    mlirDenseElementsAttrGetBoolValue mlirDenseElementsAttrInt8Get mlirDenseElementsAttrGetInt8Value
    mlirDenseElementsAttrUInt8Get mlirDenseElementsAttrGetUInt8Value mlirDenseElementsAttrInt16Get
    mlirDenseElementsAttrGetInt16Value mlirDenseElementsAttrUInt16Get mlirDenseElementsAttrGetUInt16Value
    mlirDenseElementsAttrInt32Get mlirDenseElementsAttrGetInt32Value mlirDenseElementsAttrUInt32Get
    mlirDenseElementsAttrGetUInt32Value mlirDenseElementsAttrInt64Get mlirDenseElementsAttrGetInt64Value
    mlirDenseElementsAttrUInt64Get mlirDenseElementsAttrGetUInt64Value mlirDenseElementsAttrFloatGet
    mlirDenseElementsAttrGetFloatValue mlirDenseElementsAttrDoubleGet mlirDenseElementsAttrGetDoubleValue
    drBundleAddIRDL drBundleDefine drBundleFind drBundleAddExtension drBundleAddPass drMemberAddDependency
    drMemberAddTrait drMemberSetVerifier drMemberSetFolder drMemberSetMaterializer drConstraintAny drConstraintIs
    drConstraintBase drConstraintParametric drConstraintAnyOf drConstraintAllOf drConstraintPredicate
    drMemberAddOperand drMemberAddResult drMemberAddAttribute drMemberAddRegion drMemberAddParameter
    mlirExternalPassSignalFailure drStageGetNumDialects drStageGetNamespace drStageDefine drStageFind
    drStageLoadDialect drMemberAttachInterface drOperationGetInterface drTypeGetInterface drAttributeGetInterface
    drDialectGetInterface drTypeGet drTypeGetName drTypeGetParameters drAttributeGet drAttributeGetName
    drAttributeGetParameters mlirOperationStateEnableResultTypeInference
    mlirDenseElementsAttrBoolSplatGet mlirDenseElementsAttrGetBoolSplatValue mlirDenseElementsAttrInt8SplatGet
    mlirDenseElementsAttrGetInt8SplatValue mlirDenseElementsAttrUInt8SplatGet mlirDenseElementsAttrGetUInt8SplatValue
    mlirDenseElementsAttrInt32SplatGet mlirDenseElementsAttrGetInt32SplatValue mlirDenseElementsAttrUInt32SplatGet
    mlirDenseElementsAttrGetUInt32SplatValue mlirDenseElementsAttrInt64SplatGet
    mlirDenseElementsAttrGetInt64SplatValue mlirDenseElementsAttrUInt64SplatGet
    mlirDenseElementsAttrGetUInt64SplatValue mlirDenseElementsAttrFloatSplatGet
    mlirDenseElementsAttrGetFloatSplatValue mlirDenseElementsAttrDoubleSplatGet
    mlirDenseElementsAttrGetDoubleSplatValue
    drMemberAddProperty drMemberSetFormat
}
