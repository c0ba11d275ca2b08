/** What a DynamoGraphDeployment adds to its workers. */
export interface KubernetesGraph {
  readonly apiVersion: string;
}
