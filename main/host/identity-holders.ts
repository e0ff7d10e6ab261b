import { z } from 'zod';
import { type Verdict, verifyResult } from '../a2a/result-signature.ts';
import { SkepError } from '../base/errors.ts';
import { type DidDocument, didDocument } from '../identity/did.ts';
import type { IdentityRecord } from '../storage/identity-store.ts';
import { type Setting, setting } from '../storage/settings-store.ts';
import type { Task } from '../tasks/task.ts';
import type { Host } from './host.ts';
import type { HostedAgent } from './hosted-agent.ts';

/** Whose identity is meant: an agent's, or with none the owner's. */
type Holder = HostedAgent | undefined;

export type IdentityView = IdentityRecord & { document: DidDocument };

function formerDids({ host, id }: HostedAgent): Setting<string[]> {
  return setting(host.database, `former-dids/${id}`, z.array(z.string()).default([]));
}

/** The agent's DID, then those that imports have replaced. */
async function everyDidOf(agent: HostedAgent): Promise<string[]> {
  return [...new Set([agent.record.did, ...(await formerDids(agent).get())])];
}

/** Checks a stored result against every DID and key that its agent has had. */
export async function verifyStoredResult(agent: HostedAgent, task: Task): Promise<Verdict> {
  for (const did of await everyDidOf(agent)) {
    const keys = await agent.host.identities.record(did);
    const verdict = verifyResult(
      { did, publicKeys: keys ? [keys.publicKey, ...keys.retiredKeys] : [] },
      task,
    );
    if (verdict !== 'failed') return verdict;
  }
  return 'failed';
}

export async function didOf({ identities }: Host, holder: Holder): Promise<string> {
  return (holder?.record ?? (await identities.ownerRecord()) ?? (await identities.owner())).did;
}

export async function describeIdentity(host: Host, holder: Holder): Promise<IdentityView> {
  const record = await host.identities.requireRecord(await didOf(host, holder));
  return { ...record, document: didDocument(record, record.createdAt) };
}

export async function rotateIdentity(host: Host, holder: Holder): Promise<void> {
  const { did, publicKey } = await host.identities.rotate(await didOf(host, holder));
  (holder ?? host).log.info(`The key of ${did} is now ${publicKey}.`);
  host.access.reconsider(did);
  // The Python core reads its key once. The built-in core follows the change, so its tasks run on.
  if (holder?.settings.core === 'bindu') await holder.restart();
}

/** Gives the holder an exported identity. Its former key is destroyed, as in a rotation. */
export async function importIdentity(
  host: Host,
  holder: Holder,
  file: string,
  passphrase: string,
): Promise<void> {
  const { identities, agents } = host;
  const formerDid = await didOf(host, holder);
  const { did } = await identities.import(file, passphrase, async (wanted) => {
    if (wanted === formerDid) return;
    const agent = [...agents.all(), ...agents.removed()].find(({ record }) => record.did === wanted);
    const user =
      (wanted === (await identities.ownerRecord())?.did ? 'the owner' : undefined) ??
      (agent && `the ${agent.record.removedAt ? 'removed ' : ''}agent "${agent.record.name}"`);
    if (user) {
      throw new SkepError(
        'identity-in-use',
        `This identity already belongs to ${user}. Choose another file.`,
      );
    }
  });
  if (holder) await formerDids(holder).set(await everyDidOf(holder));
  await (holder ? holder.save({ did }) : identities.setOwner(did));
  if (did !== formerDid) await identities.forget(formerDid);
  (holder ?? host).log.info(`Imported the identity ${did}.`);
  host.access.reconsider(formerDid);
  await holder?.restart();
}
