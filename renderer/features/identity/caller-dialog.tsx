import { Checkbox, Group, NumberInput, SegmentedControl, Text, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { ShownCredentials } from '../../../main/host/api/identity.ts';
import type { Scope } from '../../../main/identity/caller.ts';
import { type Outputs, api } from '../../api/client.ts';
import { fieldText, FormDialog, IN_DIALOG } from '../../kit/index.ts';
import { FULL_REACH, type Reach, ReachFields } from './reach-fields.tsx';

export type Caller = Outputs['identity']['callers']['list'][number];

interface CallerDialogProps {
  /** The caller to change; without one, a caller is added. */
  caller?: Caller;
  onClose: (credentials?: ShownCredentials) => void;
}

export const SCOPE_LABELS: Record<Scope, string> = {
  'agent:read': 'scopes.read',
  'agent:write': 'scopes.write',
};
const SCOPES = Object.keys(SCOPE_LABELS) as Scope[];
const MONOSPACED = {
  spellCheck: false,
  autoComplete: 'off',
  styles: { input: { fontFamily: 'var(--mantine-font-family-monospace)' } },
};

export function CallerDialog({ caller, onClose }: CallerDialogProps): ReactNode {
  const { t } = useTranslation('identity');
  const [kind, setKind] = useState(caller?.publicKey === null ? 'bearer' : 'signing');
  const [scopes, setScopes] = useState(caller?.scopes ?? SCOPES);
  const [reach, setReach] = useState<Reach>(caller ?? FULL_REACH);

  async function save(fields: FormData): Promise<ShownCredentials | undefined> {
    const { add, addBearer, update } = api.identity.callers;
    const [name = '', publicKey, did, days] = ['name', 'publicKey', 'did', 'days'].map((key) =>
      fieldText(fields, key),
    );
    const permissions = { scopes, agentIds: reach.agentIds, requestsPerMinute: reach.requestsPerMinute };
    if (caller) return void (await update.mutate({ caller: caller.id, publicKey, ...permissions }));
    if (kind === 'bearer') return addBearer.mutate({ name, days: Number(days), ...permissions });
    return add.mutate({ name, publicKey: publicKey ?? '', did, ...permissions });
  }
  const request = useMutation({
    ...IN_DIALOG,
    mutationFn: save,
    onSuccess: (credentials) => onClose(credentials),
  });

  return (
    <FormDialog
      onClose={() => onClose()}
      title={caller?.name ?? t('callers.add')}
      size={520}
      action={t(caller ? 'save' : 'add')}
      request={request}
      onSubmit={request.mutate}
    >
      {!caller && (
        <>
          <SegmentedControl
            aria-label={t('callers.kind')}
            data={['signing', 'bearer'].map((value) => ({ value, label: t(`kinds.${value}.name`) }))}
            value={kind}
            onChange={setKind}
          />
          <Text c="dimmed">{t(`kinds.${kind}.description`)}</Text>
          <TextInput required data-autofocus name="name" label={t('name')} autoComplete="off" />
        </>
      )}
      {kind === 'signing' && (
        <TextInput
          required
          {...MONOSPACED}
          name="publicKey"
          label={t('publicKey')}
          description={t('callers.keyHint')}
          defaultValue={caller?.publicKey ?? ''}
        />
      )}
      {!caller &&
        (kind === 'signing' ? (
          <TextInput {...MONOSPACED} name="did" label="DID" description={t('callers.didHint')} />
        ) : (
          <NumberInput
            required
            name="days"
            label={t('callers.days')}
            defaultValue={90}
            min={1}
            max={3650}
            allowDecimal={false}
            hideControls
          />
        ))}
      <Checkbox.Group label={t('callers.rights')} value={scopes} onChange={setScopes}>
        <Group mt={6}>
          {SCOPES.map((scope) => (
            <Checkbox key={scope} value={scope} label={t(SCOPE_LABELS[scope])} description={scope} />
          ))}
        </Group>
      </Checkbox.Group>
      <ReachFields value={reach} onChange={setReach} />
    </FormDialog>
  );
}
