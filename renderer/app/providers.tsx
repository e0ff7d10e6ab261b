import { MantineProvider, mergeThemeOverrides } from '@mantine/core';
import { ModalsProvider } from '@mantine/modals';
import { Notifications } from '@mantine/notifications';
import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useDeferredValue, useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import { Router } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { queryClient } from '../api/client.ts';
import { cssVariables, theme } from '../theme/theme.ts';

/** The next screen is drawn in the background, as a whole one can be too much for a frame. */
function useDeferredLocation(): ReturnType<typeof useHashLocation> {
  const [location, navigate] = useHashLocation();
  return [useDeferredValue(location), navigate];
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const translatedTheme = useMemo(
    () =>
      mergeThemeOverrides(theme, {
        components: { CloseButton: { defaultProps: { 'aria-label': t('close') } } },
      }),
    [t],
  );
  return (
    <MantineProvider theme={translatedTheme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <Router hook={useDeferredLocation} hrefs={(path) => `#${path}`}>
          <ModalsProvider>{children}</ModalsProvider>
          <Notifications limit={4} autoClose={6000} />
        </Router>
      </QueryClientProvider>
    </MantineProvider>
  );
}
