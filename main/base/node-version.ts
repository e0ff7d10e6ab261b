// Loads on any Node, so it imports nothing.
const OLDEST_NODE = 26;

/** Why Skep cannot run on this Node, if it cannot. */
export function nodeFault(): string | undefined {
  const { node } = process.versions;
  if (parseInt(node) >= OLDEST_NODE) return undefined;
  return `Node ${node} is too old. Install Node ${OLDEST_NODE} or later.`;
}
