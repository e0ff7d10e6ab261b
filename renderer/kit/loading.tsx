import { Box, Loader } from '@mantine/core';
import type { ComponentProps, ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { ErrorNote } from './errors.tsx';

/** Stands in for what a query has not given: a spinner, or its `error`. */
export function Loading({ error }: Partial<Pick<ComponentProps<typeof ErrorNote>, 'error'>>): ReactNode {
  const { t } = useTranslation();
  if (!error) return <Loader m="auto" display="block" role="status" aria-label={t('loading')} />;
  return (
    <Box p={24}>
      <ErrorNote error={error} />
    </Box>
  );
}
