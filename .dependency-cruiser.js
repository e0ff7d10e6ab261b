const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('base-stands-alone', { path: '^main/base/' }, { path: '^main/', pathNot: '^main/base/' }),
    forbid(
      'foundations-know-no-feature',
      { path: '^main/(tasks|identity|storage)/' },
      { path: '^main/', pathNot: '^main/(base|tasks|identity|storage)/' },
    ),
    forbid(
      'features-know-no-host',
      { path: '^main/', pathNot: '^main/(host|cli|desktop)/' },
      { path: '^main/(host|cli|desktop)/' },
    ),
    forbid('host-knows-no-front', { path: '^main/host/' }, { path: '^main/(cli|desktop)/' }),
    forbid('main-stands-alone', { path: '^main/' }, { path: '^(renderer|sdk)/' }),
    forbid(
      'electron-only-in-the-shell',
      // Outside Electron, its package only says where the program is, which is how the command starts it.
      { pathNot: '^(main/desktop/|preload/|main/cli/open-app.ts)' },
      { path: 'node_modules/electron/' },
    ),
    forbid(
      'renderer-takes-only-types',
      { path: '^renderer/' },
      { path: '^(main|preload|sdk)/', dependencyTypesNot: ['type-only'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
