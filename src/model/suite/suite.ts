/** TensorRT-LLM's perf-sanity suite: configs, test lists, waivers and CI stages, tied together by names. */
export interface Suite {
  readonly root: string;
}
