import { Badge, Tooltip } from '@mantine/core';
import { IconShieldCheck, IconShieldOff, IconShieldX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Verdict } from '../../main/a2a/result-signature.ts';

const LOOKS = {
  verified: { color: 'green', Icon: IconShieldCheck },
  failed: { color: 'red', Icon: IconShieldX },
  unsigned: { color: 'gray', Icon: IconShieldOff },
};

export function SignatureBadge({ verdict }: { verdict: Verdict }): ReactNode {
  const { t } = useTranslation('tasks');
  const { color, Icon } = LOOKS[verdict];
  return (
    <Tooltip label={t(`signatureHint.${verdict}`)}>
      <Badge color={color} px={6} leftSection={<Icon size={13} />}>
        {t(`signature.${verdict}`)}
      </Badge>
    </Tooltip>
  );
}
