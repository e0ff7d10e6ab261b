import { type Endpoint, clientOptions } from './endpoint.ts';
import { explainFailure } from './failure.ts';
import type { Meter, Price } from './chat-model.ts';
import { estimateTokens } from './tokens.ts';

const TIMEOUT_MS = 30_000;

export interface Embedder {
  /** Vectors can be compared only with others made under the same label. */
  label: string;
  embed(texts: string[]): Promise<number[][]>;
}

export function createEmbedder(options: Endpoint & { model: string; price?: Price; meter: Meter }): Embedder {
  const { model, price, meter } = options;
  return {
    label: model,
    async embed(texts) {
      const inputTokens = estimateTokens(texts.join(''));
      const cost = price && { costMicroUsd: Math.round(inputTokens * price.input) };
      using _hold = await meter.admit(cost?.costMicroUsd);
      const { OpenAIEmbeddings } = await import('@langchain/openai');
      // The client's default is base64, which not every server speaks.
      const settings = { model, encodingFormat: 'float' as const, timeout: TIMEOUT_MS };
      const vectors = await new OpenAIEmbeddings({ ...clientOptions(options), ...settings })
        .embedDocuments(texts)
        .catch((error: unknown) => Promise.reject(explainFailure(error, options)));
      await meter.record({ inputTokens, outputTokens: 0, ...cost });
      return vectors;
    },
  };
}
