import { PasswordInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';

/** The form field `passphrase`. A new one is typed twice. */
export function PassphraseFields({ isNew }: { isNew?: boolean }): ReactNode {
  const { t } = useTranslation('identity');
  const [chosen, setChosen] = useInputState('');
  const [repeated, setRepeated] = useInputState('');
  const shared = {
    required: true,
    withAsterisk: false,
    autoComplete: isNew ? 'new-password' : 'current-password',
  };
  return (
    <>
      <PasswordInput
        {...shared}
        data-autofocus
        name="passphrase"
        label={t('passphrase.label')}
        description={isNew && t('passphrase.hint')}
        value={chosen}
        onChange={setChosen}
      />
      {isNew && (
        <PasswordInput
          {...shared}
          ref={(input) => input?.setCustomValidity(repeated === chosen ? '' : t('passphrase.differs'))}
          label={t('passphrase.repeat')}
          error={!chosen.startsWith(repeated) && t('passphrase.differs')}
          value={repeated}
          onChange={setRepeated}
        />
      )}
    </>
  );
}
