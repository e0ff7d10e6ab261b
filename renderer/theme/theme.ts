import {
  createTheme,
  type CSSVariablesResolver,
  type MantineColorsTuple,
  type MantineThemeOverride,
} from '@mantine/core';

const shades = (list: string): MantineColorsTuple => list.split(' ') as unknown as MantineColorsTuple;

// Shade 6 fills controls. It holds 4.5:1 against white text, or against black for honey.
const honey = shades('#fff9eb #fdefcc #fae0a0 #f7d178 #f4c254 #f0b53a #eba826 #dc9418 #8f5a06 #704607');
const colors = {
  honey,
  yellow: honey,
  gray: shades('#faf9f7 #f4f2ee #eae7e1 #e0dcd4 #cfcac0 #a39d92 #6b665d #524e47 #38352f #211f1b'),
  dark: shades('#e9e6e0 #c8c4bc #a6a198 #8f8a81 #383632 #2d2b28 #242320 #1b1a18 #141312 #0e0d0c'),
  green: shades('#f0f9f2 #dcf1e2 #b5e2c3 #8bd2a2 #62c283 #37a360 #1f7d44 #1a6c3a #175d33 #124d2a'),
  red: shades('#fef3f1 #fde3df #fac3bb #f7a297 #f38576 #e2573f #c4351f #ab2c19 #932616 #7a2013'),
  blue: shades('#f1f6fd #dfebfa #bad4f4 #94bdee #73a9e8 #4486d6 #2467b8 #1e599f #1a4c88 #163f70'),
};

const compact = { defaultProps: { size: 'sm' } };

export const theme: MantineThemeOverride = createTheme({
  colors,
  primaryColor: 'honey',
  primaryShade: 6,
  autoContrast: true,
  black: '#211f1b',
  cursorType: 'pointer',
  respectReducedMotion: true,
  defaultRadius: 'sm',
  radius: { xs: '4px', sm: '6px', md: '10px', lg: '14px', xl: '24px' },
  fontFamily: "'Inter Variable', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif",
  fontFamilyMonospace: "ui-monospace, 'SF Mono', 'Cascadia Mono', Consolas, 'Noto Sans Mono', monospace",
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  fontWeights: { medium: '550', bold: '650' },
  headings: {
    fontWeight: '620',
    sizes: {
      h1: { fontSize: '1.125rem' },
      h2: { fontSize: '0.9375rem' },
      h3: { fontSize: '0.875rem' },
      h4: { fontSize: '0.8125rem' },
    },
  },
  components: {
    Text: compact,
    Anchor: { defaultProps: { size: 'sm', underline: 'always' } },
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
    Badge: { defaultProps: { variant: 'light', color: 'gray', radius: 'xs', tt: 'none', fw: 550 } },
    Card: { defaultProps: { withBorder: true, radius: 'md' } },
    Paper: { defaultProps: { radius: 'md' } },
    InputWrapper: { defaultProps: { withAsterisk: false } },
    Loader: compact,
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { radius: 'md', overlayProps: { backgroundOpacity: 0.4 } } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: 'right' } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Tooltip: { defaultProps: { openDelay: 400, fz: 'xs', events: { hover: true, focus: true } } },
  },
});

const TINTED = ['honey', 'yellow', 'green', 'red', 'blue', 'gray'] as const;

/** Mantine's dark tints are near black; a wash of the colour keeps them legible on any surface. */
const darkTints = Object.fromEntries(
  TINTED.flatMap((name) => [
    [`--mantine-color-${name}-light`, `${colors[name][5]}22`],
    [`--mantine-color-${name}-light-hover`, `${colors[name][5]}33`],
    [`--mantine-color-${name}-light-color`, colors[name][3]],
  ]),
);

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--skep-frame': colors.gray[1],
    '--skep-subtle': colors.gray[0],
    '--skep-hover': '#211f1b0d',
    '--skep-line': colors.gray[2],
    '--mantine-color-text': colors.gray[9],
    '--mantine-color-default-border': colors.gray[3],
    '--mantine-color-placeholder': '#78736a',
    '--mantine-color-anchor': honey[8],
    '--mantine-color-honey-text': honey[8],
    '--mantine-color-yellow-text': honey[8],
    '--mantine-color-honey-outline': honey[8],
  },
  dark: {
    ...darkTints,
    '--skep-frame': colors.dark[8],
    '--skep-subtle': '#201f1c',
    '--skep-hover': '#ffffff0f',
    '--skep-line': colors.dark[5],
    '--mantine-color-error': colors.red[4],
  },
});
