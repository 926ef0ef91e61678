export const EXPORT_FORMATS = ['html', 'scalecua', 'osworld', 'video'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
