import { Button, Menu } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Format } from '../../../main/quiz/export.ts';
import type { Quiz } from '../../../main/quiz/quiz.ts';
import { api } from '../../api/client.ts';
import { download, notifyError } from '../../kit/index.ts';

const FORMATS: Format[] = ['html', 'md', 'gift', 'anki', 'json'];

async function save(quiz: Quiz, format: Format): Promise<void> {
  const { extension, mediaType, content } = await api.quiz.export.query({ quiz, format });
  download(`${quiz.title.slice(0, 80) || 'quiz'}.${extension}`, content, mediaType);
}

export function ExportMenu({ quiz, disabled }: { quiz: Quiz; disabled: boolean }): ReactNode {
  const { t } = useTranslation('quiz');
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          size="xs"
          variant="default"
          flex="none"
          disabled={disabled}
          leftSection={<IconDownload size={14} />}
        >
          {t('export')}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {FORMATS.map((format) => (
          <Menu.Item key={format} onClick={() => void save(quiz, format).catch(notifyError)}>
            {t(`format.${format}`)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
