// The declarations that authors get are the ones that this runtime is checked against.
export type * from "../../../src/sparetime/pages/kit/fused";
