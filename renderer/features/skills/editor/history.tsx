import { Button, Select, Text } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import { skipToken, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { trpc } from '../../../api/client.ts';
import { Empty, ErrorNote, formatDateTime } from '../../../kit/index.ts';
import classes from '../skills.module.css';
import { Difference } from './code.tsx';
import type { OpenFile } from './use-workspace.ts';

interface HistoryProps {
  folder: string;
  file: OpenFile;
  onRestore: (text: string) => void;
}

export function History({ folder, file: { path, text, unsaved }, onRestore }: HistoryProps): ReactNode {
  const { t } = useTranslation('skills');
  const [chosen, choose] = useState<string | null>(null);
  const { data: versions, error } = useQuery(trpc.skills.versions.queryOptions({ folder, path }));
  // With nothing unsaved, the newest version is the text itself.
  const revision = chosen ?? (versions?.[unsaved ? 0 : 1] ?? versions?.[0])?.revision;
  const { data: earlier } = useQuery(
    trpc.skills.versionText.queryOptions(revision ? { folder, path, revision } : skipToken),
  );

  if (!versions) return <ErrorNote error={error} />;
  if (versions.length === 0)
    return <Empty icon={IconHistory} title={t('history.empty')} description={t('history.emptyHint')} />;
  return (
    <>
      <div className={classes.bar}>
        <Select
          size="xs"
          flex="0 1 290px"
          searchable
          aria-label={t('history.version')}
          value={revision}
          onChange={choose}
          data={versions.map((version) => ({
            value: version.revision,
            label: `${formatDateTime(version.createdAt)} · ${version.revision}`,
          }))}
        />
        <Text size="xs" c="dimmed" flex={1} truncate>
          {t(earlier === text ? 'history.same' : 'history.legend')}
        </Text>
        <Button
          size="xs"
          variant="default"
          disabled={typeof earlier !== 'string' || earlier === text}
          onClick={() => onRestore(earlier ?? text)}
        >
          {t('history.restore')}
        </Button>
      </div>
      {typeof earlier === 'string' && <Difference path={path} before={earlier} after={text} />}
    </>
  );
}
