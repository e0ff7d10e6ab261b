import { readFile, stat } from 'node:fs/promises';
import { LineCounter, isNode, isScalar, parseDocument, visit, type Document } from 'yaml';
import { messageOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { decodeText } from '../base/text.ts';
import { checkStructure, sizeFault } from '../base/yaml-checks.ts';
import { BeeError, ErrorCodes } from './errors.ts';
import { beeSpecSchema, type BeeSpec } from './spec.ts';

type Environment = Record<string, string | undefined>;

const VARIABLES: Record<string, string> = {
  'identity.role': 'BEE_ROLE',
  'identity.name': 'BEE_NAME',
  capabilities: 'BEE_CAPABILITIES',
  'constraints.max_concurrent': 'BEE_MAX_CONCURRENT',
  'constraints.timeout_default': 'BEE_TIMEOUT',
  'constraints.queue_max': 'BEE_QUEUE_MAX',
  'runtime.endpoint': 'BEE_ENDPOINT',
  'security.endpoint_auth.type': 'BEE_ENDPOINT_AUTH_TYPE',
  'security.endpoint_auth.secret': 'BEE_ENDPOINT_AUTH_SECRET',
  'security.allow_insecure_endpoint': 'BEE_ALLOW_INSECURE_ENDPOINT',
};

const invalid = (message: string): BeeError => new BeeError(message, ErrorCodes.ERR_VALIDATION);

/** Throws with every fault, each under the label that `locate` gives its path. */
export function checkSpec(
  value: unknown,
  locate: (path: PropertyKey[]) => string = (path) => path.join('.'),
): BeeSpec {
  const { data, error } = beeSpecSchema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'it is missing' : undefined),
  });
  if (data) return data;
  throw invalid(error.issues.map(({ path, message }) => `${locate(path)}: ${message}.`).join(' '));
}

/** As in a shell, the default also stands in for a variable that is set but empty. */
function interpolate(text: string, env: Environment): string {
  // Each `${` after the last brace would search to the end in vain.
  const end = text.lastIndexOf('}') + 1;
  const filled = text
    .slice(0, end)
    .replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback = '') =>
      String((Object.hasOwn(env, name) && env[name]) || fallback),
    );
  return filled + text.slice(end);
}

/** Where the value is, or for a missing one, the nearest thing that should hold it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  const node: unknown = document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

async function readSpecText(file: string): Promise<string> {
  try {
    if ((await stat(file)).size <= LIMITS.definitionBytes) return decodeText(await readFile(file));
  } catch (error) {
    throw invalid(`Cannot read ${file}: ${messageOf(error)}. Give the path of a bee.yaml.`);
  }
  throw invalid(
    `${file} is larger than ${LIMITS.definitionBytes / 2 ** 20} MiB. Give the path of a bee.yaml.`,
  );
}

/** A bee.yaml with its variables filled in, and not yet checked. */
async function readSpecFile(
  file: string,
  env: Environment,
): Promise<{ value: unknown; locate: (path: PropertyKey[]) => string }> {
  const lineCounter = new LineCounter();
  const text = await readSpecText(file);
  const tooMuch = sizeFault(text);
  if (tooMuch) throw invalid(`${file}: ${tooMuch}`);
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    merge: true,
    logLevel: 'error',
  });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [fault] = document.errors;
  if (fault) throw invalid(`${at(fault.pos[0])}: ${fault.message}.`);
  checkStructure(document, (offset, message) => {
    throw invalid(`${at(offset)}: ${message}`);
  });
  // After parsing, so that a variable's value is never read as YAML.
  visit(document, {
    Scalar(key, node) {
      if (key !== 'key' && typeof node.value === 'string') node.value = interpolate(node.value, env);
    },
    // A key with nothing after it, as when its lines are commented out, takes its default.
    Pair: (_, pair) => (isScalar(pair.value) && pair.value.value === null ? visit.REMOVE : undefined),
  });
  try {
    const value: unknown = document.toJS();
    return { value: value ?? {}, locate: (path) => `${at(offsetOf(document, path))}: ${path.join('.')}` };
  } catch (error) {
    throw invalid(`${file}: ${messageOf(error)}.`);
  }
}

export async function loadSpec(file: string, env: Environment = process.env): Promise<BeeSpec> {
  const { value, locate } = await readSpecFile(file, env);
  return checkSpec(value, locate);
}

export function specFromEnv(env: Environment = process.env): BeeSpec {
  const spec: Record<string, unknown> = { identity: { role: 'worker', name: 'env-agent' } };
  for (const [path, variable] of Object.entries(VARIABLES)) {
    const text = env[variable];
    if (!text) continue;
    const keys = path.split('.');
    const last = keys.pop() ?? path;
    const holder = keys.reduce((parent, key) => (parent[key] ??= {}) as Record<string, unknown>, spec);
    holder[last] = path === 'capabilities' ? text.split(',').filter((each) => each.trim()) : text;
  }
  return checkSpec(spec, (path) => VARIABLES[path.join('.')] ?? path.join('.'));
}
