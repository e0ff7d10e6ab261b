import { isTRPCClientError } from '@trpc/client';
import { t } from 'i18next';
import type { AppRouter } from '../../../main/host/api/router.ts';
import { api, type Inputs, type Outputs } from '../../api/client.ts';
import { askToPay } from './quote-dialog.tsx';

/** Sends a message. If the agent charges for it, shows the quote and pays only once the owner agrees. */
export async function sendPaying(message: Inputs['remote']['send']): Promise<Outputs['remote']['send']> {
  try {
    return await api.remote.send.mutate(message);
  } catch (error) {
    const quote = isTRPCClientError<AppRouter>(error) ? error.data?.quote : undefined;
    if (!quote) throw error;
    if (!(await askToPay(quote))) throw new Error(t('payments:quote.declined'), { cause: error });
    return sendPaying({ ...message, approved: quote });
  }
}
