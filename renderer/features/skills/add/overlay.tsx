import { Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconFolderDown } from '@tabler/icons-react';
import { useState, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import classes from '../skills.module.css';
import { importFrom } from './import-flow.tsx';
import { droppedSources } from './sources.ts';

/** Files that nothing nearer, such as a message box taking attachments, has claimed. */
function isUnclaimed(event: DragEvent): boolean {
  return !event.defaultPrevented && Boolean(event.dataTransfer?.types.includes('Files'));
}

/** Makes the whole window a place to drop skills. */
export function SkillImportOverlay(): ReactNode {
  const { t } = useTranslation('skills');
  const [dragging, setDragging] = useState(false);
  useWindowEvent('dragover', (event) => {
    const unclaimed = isUnclaimed(event);
    setDragging(unclaimed);
    if (unclaimed) event.preventDefault();
  });
  useWindowEvent('dragleave', ({ relatedTarget }) => !relatedTarget && setDragging(false));
  useWindowEvent('drop', (event) => {
    setDragging(false);
    if (!isUnclaimed(event) || !event.dataTransfer) return;
    event.preventDefault();
    const agentId = document.querySelector<HTMLElement>('[data-skill-target]')?.dataset.skillTarget;
    importFrom(droppedSources(event.dataTransfer), agentId);
  });
  if (!dragging) return null;
  return (
    <div className={classes.dragging}>
      <Text fw={600} className={classes.dragLabel}>
        <IconFolderDown size={20} />
        {t('add.release')}
      </Text>
    </div>
  );
}
