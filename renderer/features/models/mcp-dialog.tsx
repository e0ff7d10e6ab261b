import { SegmentedControl, Text, TextInput, Textarea } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../api/client.ts';
import { FormDialog, IN_DIALOG } from '../../kit/index.ts';

const TRANSPORTS = ['stdio', 'http'] as const;
const PAIR = /^([\w-]+)\s*[=:]\s*(.*)$/;

const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

export function AddMcpServerDialog({
  onAdded,
  onClose,
}: {
  onAdded: (id: string) => void;
  onClose: () => void;
}): ReactNode {
  const { t } = useTranslation('models');
  const [transport, setTransport] = useState<(typeof TRANSPORTS)[number]>('stdio');
  const [name, setName] = useInputState('');
  const [target, setTarget] = useInputState('');
  const [args, setArgs] = useInputState('');
  const [secretText, setSecretText] = useInputState('');
  const [submitted, setSubmitted] = useState(false);
  const add = useMutation(
    trpc.models.mcp.add.mutationOptions({
      ...IN_DIALOG,
      onSuccess({ id }) {
        onAdded(id);
        onClose();
      },
    }),
  );

  const pairs = linesOf(secretText).map((line) => PAIR.exec(line));
  const submit = (): void => {
    setSubmitted(true);
    if (pairs.includes(null)) return;
    const secrets = Object.fromEntries(pairs.map((pair) => pair?.slice(1) as [string, string]));
    const address =
      transport === 'stdio'
        ? { transport, command: target, args: linesOf(args) }
        : { transport, url: target };
    add.mutate({ name, address, secrets });
  };
  const isProgram = transport === 'stdio';
  return (
    <FormDialog
      title={t('mcp.add')}
      action={t('providers.connect')}
      request={add}
      onSubmit={submit}
      onClose={onClose}
    >
      <SegmentedControl
        data={TRANSPORTS.map((value) => ({ value, label: t(`mcp.${value}`) }))}
        value={transport}
        onChange={setTransport}
      />
      <TextInput label={t('name')} required data-autofocus value={name} onChange={setName} />
      <TextInput
        label={t(isProgram ? 'mcp.command' : 'address')}
        placeholder={isProgram ? 'npx' : 'https://example.com/mcp'}
        required
        value={target}
        onChange={setTarget}
      />
      {isProgram && (
        <Textarea
          label={t('mcp.args')}
          description={t('mcp.argsHint')}
          autosize
          minRows={2}
          spellCheck={false}
          value={args}
          onChange={setArgs}
        />
      )}
      <Textarea
        label={t(isProgram ? 'mcp.env' : 'mcp.headers')}
        description={t('mcp.secretsHint')}
        placeholder={isProgram ? 'API_TOKEN=…' : 'Authorization: Bearer …'}
        error={submitted && pairs.includes(null) && t('mcp.badLine', { line: pairs.indexOf(null) + 1 })}
        autosize
        minRows={2}
        spellCheck={false}
        value={secretText}
        onChange={setSecretText}
      />
      {isProgram && (
        <Text size="xs" c="dimmed">
          {t('mcp.runsAsYou')}
        </Text>
      )}
    </FormDialog>
  );
}
