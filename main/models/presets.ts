export interface Preset {
  name: string;
  url: string;
}

export const OPENROUTER = {
  name: 'OpenRouter',
  url: 'https://openrouter.ai/api/v1',
  model: 'openai/gpt-oss-120b',
  temperature: 0.3,
} as const;

export const HOSTED_PROVIDERS: Preset[] = [
  { name: OPENROUTER.name, url: OPENROUTER.url },
  { name: 'OpenAI', url: 'https://api.openai.com/v1' },
];

/** Where each program listens unless told otherwise. */
export const LOCAL_SERVERS: Preset[] = [
  { name: 'Ollama', url: 'http://127.0.0.1:11434/v1' },
  { name: 'LM Studio', url: 'http://127.0.0.1:1234/v1' },
  { name: 'llama.cpp', url: 'http://127.0.0.1:8080/v1' },
];
