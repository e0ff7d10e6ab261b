import { Button, FileInput, Group, Modal, Paper, Stack, Text } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Agent, trpc } from '../../api/client.ts';
import {
  CodeBlock,
  confirmDanger,
  Copyable,
  download,
  errorBeside,
  ErrorNote,
  Facts,
  fieldText,
  fileToBase64,
  formatDateTime,
  FormDialog,
  IN_DIALOG,
  notify,
  notifyError,
  Section,
} from '../../kit/index.ts';
import { PassphraseFields } from './passphrase-fields.tsx';

interface DialogProps {
  agent?: Agent;
  onClose: () => void;
}

function ExportDialog({ agent, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const onSuccess = (text: string): void => {
    download(`${agent?.name ?? 'owner'}.identity.json`, text, 'application/json');
    onClose();
  };
  const request = useMutation(trpc.identity.export.mutationOptions({ ...IN_DIALOG, onSuccess }));
  return (
    <FormDialog
      onClose={onClose}
      title={t('exporting.title')}
      action={t('export')}
      request={request}
      onSubmit={(fields) =>
        request.mutate({ agent: agent?.id, passphrase: fieldText(fields, 'passphrase') ?? '' })
      }
    >
      <Text>{t('exporting.body')}</Text>
      <PassphraseFields isNew />
    </FormDialog>
  );
}

function ImportDialog({ agent, onClose }: DialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const [file, setFile] = useState<File | null>();
  const onSuccess = (): void => {
    notify(t('importing.done'));
    onClose();
  };
  const request = useMutation(trpc.identity.import.mutationOptions({ ...IN_DIALOG, onSuccess }));
  const submit = async (fields: FormData): Promise<void> => {
    if (!file) return setFile(null);
    const passphrase = fieldText(fields, 'passphrase') ?? '';
    request.mutate({ agent: agent?.id, file: await fileToBase64(file), passphrase });
  };
  return (
    <FormDialog
      onClose={onClose}
      title={t('importing.title')}
      action={t('importing.action')}
      request={request}
      onSubmit={(fields) => void submit(fields).catch(notifyError)}
    >
      <Text>{t(agent ? 'importing.agentBody' : 'importing.ownerBody')}</Text>
      <FileInput
        data-autofocus
        accept=".json"
        label={t('importing.file')}
        placeholder={t('importing.choose')}
        error={file === null && t('importing.choose')}
        onChange={setFile}
      />
      <PassphraseFields />
    </FormDialog>
  );
}

/** The DID and key of `agent`, or without one of the owner. */
export function IdentitySection({ agent }: { agent?: Agent }): ReactNode {
  const { t } = useTranslation('identity');
  const holder = agent ? 'agent' : 'owner';
  const { data: identity, error } = useQuery(trpc.identity.get.queryOptions({ agent: agent?.id }));
  const rotate = useMutation(
    trpc.identity.rotate.mutationOptions({ onSuccess: () => notify(t('rotating.done')) }),
  );
  const [dialog, setDialog] = useState<'document' | 'export' | 'import'>();
  const close = (): void => setDialog(undefined);
  const askToRotate = (): void =>
    confirmDanger({
      title: t('rotating.title'),
      body: t(`rotating.${holder}Body`),
      action: t('rotating.action'),
      onConfirm: () => rotate.mutate({ agent: agent?.id }),
    });

  return (
    <Section title={t(`${holder}.title`)} description={t(`${holder}.description`)}>
      {error?.data?.reason === 'vault-locked' ? (
        <Text c="dimmed">{t('owner.waiting')}</Text>
      ) : (
        <ErrorNote error={errorBeside(identity, error)} />
      )}
      {identity && (
        <Paper withBorder p="md">
          <Stack gap="md">
            <Facts
              items={[
                // An agent's DID is already at the top of its settings.
                ['DID', !agent && <Copyable label="DID" value={identity.did} />],
                [t('publicKey'), <Copyable label={t('publicKey')} value={identity.publicKey} />],
                [t('created'), formatDateTime(identity.createdAt)],
                [t('earlierKeys'), identity.retiredKeys.length || undefined],
              ]}
            />
            <Group gap={8}>
              {(['document', 'export', 'import'] as const).map((name) => (
                <Button key={name} variant="default" onClick={() => setDialog(name)}>
                  {t(`buttons.${name}`)}
                </Button>
              ))}
              <Button variant="default" ml="auto" loading={rotate.isPending} onClick={askToRotate}>
                {t('rotating.action')}
              </Button>
            </Group>
          </Stack>
          <Modal opened={dialog === 'document'} onClose={close} title={t('buttons.document')} size="xl">
            <CodeBlock label={t('buttons.document')} value={JSON.stringify(identity.document, null, 2)} />
          </Modal>
        </Paper>
      )}
      {dialog === 'export' && <ExportDialog agent={agent} onClose={close} />}
      {dialog === 'import' && <ImportDialog agent={agent} onClose={close} />}
    </Section>
  );
}
