import { Group, Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SkillProblem } from '../../../main/skills/skill.ts';

export function ProblemLine({
  problem: { severity, file, line, message },
}: {
  problem: SkillProblem;
}): ReactNode {
  const { t } = useTranslation('skills');
  const [Icon, colour] = severity === 'error' ? [IconCircleX, 'red'] : [IconAlertTriangle, 'honey'];
  return (
    <Group component="span" gap={6} wrap="nowrap" align="flex-start">
      <Icon
        size={16}
        color={`var(--mantine-color-${colour}-text)`}
        role="img"
        aria-label={t(`severity.${severity}`)}
      />
      <Text span size="xs" style={{ overflowWrap: 'anywhere' }}>
        {file !== '.' && (
          <Text span inherit ff="monospace" c="dimmed">
            {file}:{line}{' '}
          </Text>
        )}
        {message}
      </Text>
    </Group>
  );
}
