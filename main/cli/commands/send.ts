import { basename } from 'node:path';
import type { Command } from 'commander';
import type { Outgoing } from '../../a2a/client/agent-client.ts';
import type { Verdict } from '../../a2a/result-signature.ts';
import type { WireTask } from '../../a2a/wire.ts';
import { SkepError, codeOf, messageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { HostClient } from '../../host/client.ts';
import { dataFolder } from '../../host/home.ts';
import { textOf, type Metadata, type Part } from '../../tasks/task.ts';
import { readGivenFile } from '../files.ts';
import { jsonOption, oneLine, print, type JsonOption } from '../output.ts';
import { runningHost } from '../running-host.ts';
import { resultOf } from '../task-result.ts';

/** Base64 makes four bytes of every three. */
const FILE_BYTES = (LIMITS.requestBytes / 4) * 3;

interface Options extends JsonOption {
  file: string[];
  task?: string;
  context?: string;
  skill?: string;
  metadata?: string;
}

interface Outcome {
  task: WireTask;
  signature: Verdict;
}

async function filePart(path: string): Promise<Part> {
  const bytes = (await readGivenFile(path, FILE_BYTES)).toString('base64');
  const { lookup } = await import('mrmime');
  return { kind: 'file', file: { name: basename(path), mimeType: lookup(path), bytes } };
}

function metadataOf({ skill, metadata }: Options): Metadata | undefined {
  if (metadata === undefined) return skill === undefined ? undefined : { skillId: skill };
  try {
    const given: unknown = JSON.parse(metadata);
    if (given?.constructor !== Object) throw new Error('it is not an object');
    return { ...given, ...(skill && { skillId: skill }) };
  } catch (error) {
    throw new SkepError('bad-metadata', `Cannot read --metadata: ${messageOf(error)}. Give a JSON object.`);
  }
}

async function askThroughHost({ remote }: HostClient, target: string, outgoing: Outgoing): Promise<Outcome> {
  let outcome: Outcome = await remote.send.mutate({ target, unattended: true, ...outgoing });
  while (['submitted', 'working'].includes(outcome.task.status.state)) {
    outcome = await remote.wait.query({ target, taskId: outcome.task.id });
  }
  return outcome;
}

/** The host holds the keys, so without one only an agent that asks for none can be called. */
async function askUnsigned(url: string, outgoing: Outgoing): Promise<Outcome> {
  const { connectAgent } = await import('../../a2a/client/agent-client.ts');
  const client = await connectAgent(url);
  const { name, asksForCredentials, dialect } = client.profile;
  const task = await client.ask(outgoing).catch((error: unknown) => {
    // A Bindu card never says whether its agent wants credentials.
    if (codeOf(error) !== 'refused' || !(asksForCredentials || dialect === 'bindu')) throw error;
    throw new SkepError(
      'no-host',
      `${name} refused an unsigned request, and Skep, which signs, is not running on ${dataFolder()}. Start it with "skep serve". For another host's agent, store its owner's secret with "skep remotes add".`,
    );
  });
  return { task, signature: client.verify(task) };
}

async function ask(target: string, outgoing: Outgoing): Promise<Outcome> {
  const host = await runningHost().catch((error: unknown) => {
    if (codeOf(error) !== 'no-host' || !/^https?:/i.test(target)) throw error;
  });
  return host ? askThroughHost(host.api, target, outgoing) : askUnsigned(target, outgoing);
}

function report({ task, signature }: Outcome, options: JsonOption): void {
  const { state } = task.status;
  const succeeded = ['completed', 'input-required', 'auth-required'].includes(state);
  print(options, task, () => (succeeded && signature !== 'failed' ? resultOf(task) : ''));
  if (!succeeded) {
    throw new SkepError(
      'task-unsuccessful',
      `The task ended as ${state}. ${textOf(task.status.message?.parts ?? [])}`,
    );
  }
  if (signature === 'failed') {
    throw new SkepError('bad-signature', "The result does not match the agent's signature. Do not trust it.");
  }
  if (state !== 'completed' && !options.json)
    console.error(oneLine(`To answer, send again with --task ${task.id}`));
}

export function addSendCommand(program: Command): void {
  program
    .command('send')
    .description('send an agent a signed request, and wait for its answer')
    .argument('<agent>', "an agent's name, or the URL of any A2A agent")
    .argument('[text]', 'the message')
    .option('--file <path>', 'attach a file; may be repeated', (path, all: string[]) => [...all, path], [])
    .option('--task <id>', 'answer a task that waits for input')
    .option('--context <id>', 'go on with an earlier conversation')
    .option('--skill <id>', "the skill, or the colony's capability, that should do it")
    .option('--metadata <json>', "the message's metadata, such as a plan for the colony")
    .addOption(jsonOption())
    .action(async (target: string, text: string | undefined, options: Options) => {
      const files = await Promise.all(options.file.map(filePart));
      const parts: Part[] = text ? [{ kind: 'text', text }, ...files] : files;
      if (parts.length === 0)
        throw new SkepError('empty-message', 'There is nothing to send. Give a text or --file.');
      const outgoing = {
        parts,
        taskId: options.task,
        contextId: options.context,
        metadata: metadataOf(options),
      };
      report(await ask(target, outgoing), options);
    });
}
