import { Argument, type Command } from 'commander';
import type { IdentityView } from '../../host/identity-holders.ts';
import type { VaultStatus } from '../../identity/vault.ts';
import { readGivenFile, writeNewFile } from '../files.ts';
import { type JsonOption, jsonOption, print } from '../output.ts';
import { VAULT_PURPOSE, askPassphrase } from '../passphrase.ts';
import { runningHost } from '../running-host.ts';

interface HolderFlags extends JsonOption {
  agent?: string;
}

const FILE_PURPOSE = 'for the identity file';

function describe({ did, publicKey }: IdentityView): string {
  return `DID:        ${did}\nPublic key: ${publicKey}`;
}

function describeVault({ backend }: VaultStatus): string {
  return `The keys are unlocked, and protected by ${backend === 'keychain' ? 'the OS keychain' : 'a passphrase'}.`;
}

export function addIdentityCommand(program: Command): void {
  const identity = program
    .command('identity')
    .description('show, rotate, export and import identities, and unlock the keys')
    .addHelpText('after', '\nPassphrases are asked for in the terminal, or read from standard input.');
  const command = (name: string, description: string): Command =>
    identity.command(name).description(description).addOption(jsonOption());
  const holderCommand = (name: string, description: string): Command =>
    command(name, description).option('--agent <name>', "this agent's identity, not the owner's");

  holderCommand('show', 'print a DID and its public key').action(async (flags: HolderFlags) => {
    const { api } = await runningHost();
    print(flags, await api.identity.get.query({ agent: flags.agent }), describe);
  });

  holderCommand('rotate', 'give a DID a new key and destroy the old one').action(
    async (flags: HolderFlags) => {
      const { api } = await runningHost();
      print(flags, await api.identity.rotate.mutate({ agent: flags.agent }), describe);
    },
  );

  holderCommand('export', 'save an identity, encrypted under a passphrase')
    .argument('<file>', 'a file that does not exist yet')
    .action(async (file: string, flags: HolderFlags) => {
      const { api } = await runningHost();
      const { did } = await api.identity.get.query({ agent: flags.agent });
      const passphrase = await askPassphrase(FILE_PURPOSE, { isNew: true });
      const text = await api.identity.export.mutate({ agent: flags.agent, passphrase });
      await writeNewFile(file, text, 0o600);
      print(flags, { did, file }, () => `Saved ${did} to ${file}.`);
    });

  holderCommand('import', 'replace an identity with an exported one, and destroy its former key')
    .argument('<file>', 'a file from "skep identity export"')
    .action(async (path: string, flags: HolderFlags) => {
      const { api } = await runningHost();
      const file = (await readGivenFile(path)).toString('base64');
      const passphrase = await askPassphrase(FILE_PURPOSE);
      print(flags, await api.identity.import.mutate({ agent: flags.agent, file, passphrase }), describe);
    });

  command('unlock', 'give the running host its passphrase, or ask the keychain again').action(
    async (flags: JsonOption) => {
      const { vault } = (await runningHost()).api.identity;
      const { locked, backend, needsNewPassphrase: isNew } = await vault.status.query();
      const passphrase =
        locked && backend === 'passphrase' ? await askPassphrase(VAULT_PURPOSE, { isNew }) : undefined;
      print(flags, await vault.unlock.mutate({ passphrase }), describeVault);
    },
  );

  command('protect', 'move the keys under the OS keychain or a new passphrase')
    .addArgument(new Argument('<with>').choices(['keychain', 'passphrase']))
    .action(async (backend: VaultStatus['backend'], flags: JsonOption) => {
      const { vault } = (await runningHost()).api.identity;
      const passphrase =
        backend === 'passphrase' ? await askPassphrase(VAULT_PURPOSE, { isNew: true }) : undefined;
      print(flags, await vault.protect.mutate({ passphrase }), describeVault);
    });
}
