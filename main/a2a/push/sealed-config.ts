import { seal, unseal } from '../../identity/sealing.ts';
import type { ConfigCodec } from '../../storage/webhook-store.ts';
import type { ServedAgent } from '../served-agent.ts';
import { idSchema, webhookSchema, type Webhook } from '../wire.ts';

const KEY_NAME = 'webhook-key';
const storedSchema = webhookSchema.extend({ id: idSchema });

/** A webhook's token, credentials and often its URL are secrets, so the database holds it sealed. */
export function sealedConfig({ vault, log }: ServedAgent): ConfigCodec<Webhook> {
  return {
    write: async (config) => seal(await vault.sealingKey(KEY_NAME), config),
    async read(sealed) {
      const config = unseal(await vault.sealingKey(KEY_NAME), sealed, storedSchema);
      if (!config)
        log.warn('A webhook was sealed under another vault, so it is not called. Restore that vault.');
      return config;
    },
  };
}
