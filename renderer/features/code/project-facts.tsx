import { Box, Code } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Facts } from '../../kit/index.ts';

export function ProjectFacts({ folder, command }: { folder: string; command: string }): ReactNode {
  const { t } = useTranslation('code');
  return (
    <Box style={{ overflowWrap: 'anywhere' }}>
      <Facts
        labelWidth={80}
        items={[
          [t('folder'), folder],
          [t('command'), <Code key="command">{command}</Code>],
        ]}
      />
    </Box>
  );
}
