import { itemsAt, type MapNode, type Parsed, scalarAt } from "../../yaml/tree.js";

export const GRAPH_KIND = "DynamoGraphDeployment";

/** The Kubernetes objects of one kind in a file, also inside a `List`. */
export function objectsOf({ documents }: Parsed, kind: string): MapNode[] {
  return documents
    .flatMap((root) => (scalarAt(root, "kind")?.text.endsWith("List") ? itemsAt(root, "items") : [root]))
    .filter((object): object is MapNode => scalarAt(object, "kind")?.text === kind);
}

export function nameOf(object: MapNode): string | undefined {
  return scalarAt(object, "metadata", "name")?.text;
}

/** Empty if `kubectl apply` decides. */
export function namespaceOf(object: MapNode): string {
  return scalarAt(object, "metadata", "namespace")?.text ?? "";
}
